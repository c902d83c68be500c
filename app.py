"""The API's Lambda function. The others start in chalicelib/commands/lambdas.py."""

from chalicelib.core import logs
from chalicelib.core.runtime import lambda_runtime
from chalicelib.web.application import create_app

logs.configure()
app = create_app(lambda: lambda_runtime(for_requests=True))
