"""What a person asks for, written once for the command line, the API and the pages."""
