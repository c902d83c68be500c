"""What a person asks for, written once for the command line, the API and the pages.

An action is `function(viewer, id, model)`, where the id and the pydantic model are optional. It
returns a listing, a model or `Done`, and prints nothing. Its annotations say what a request must
bring and what it gets, and its docstring is its summary in the OpenAPI document.
"""
