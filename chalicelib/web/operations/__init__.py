"""What admins and readers can ask for and change. The JSON routes and the pages both call these.

An operation is `function(viewer, id=..., given=...)`. Its annotations say what a request must bring
and what it gets, and its docstring is its summary in the OpenAPI document.
"""
