"""Prints the environments and routes that `sam local` would use. It runs in SAM's own Python, and needs no Docker."""

import json
import sys
from pathlib import Path

from samcli.commands.local.lib.local_lambda import LocalLambdaRunner
from samcli.lib.providers.api_provider import ApiProvider
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider

template, variables, *overrides = sys.argv[1:]
stacks, _ = SamLocalStackProvider.get_stacks(template, parameter_overrides=dict(each.split("=") for each in overrides))
functions = SamFunctionProvider(stacks)
runner = LocalLambdaRunner(None, functions, ".", ".", env_vars_values=json.loads(Path(variables).read_text()))
view = {
    "environments": {function.name: runner._make_env_vars(function).resolve() for function in functions.get_all()},
    "routes": [[route.path, route.function_name] for route in ApiProvider(stacks).routes],
}
print(json.dumps(view))
