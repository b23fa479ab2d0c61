"""Print the compiler flags that ./setup.py would give each module on another platform.

Usage: plan_build.py PLATFORM [32]. Nothing is translated or compiled.
"""

import json
import runpy
import sys
import sysconfig
from unittest import mock

import setuptools

platform, *bits = sys.argv[1:]
with (
    mock.patch.object(sysconfig, "get_platform", return_value=platform),
    mock.patch.object(sys, "maxsize", 2**31 - 1 if bits else sys.maxsize),
    mock.patch.object(setuptools, "setup") as setup,
):
    runpy.run_path("setup.py")
    options = setup.call_args.kwargs
    command = setuptools.Distribution(options).get_command_obj("build_ext")
    command.compiler = mock.Mock(compiler_type="msvc" if platform.startswith("win") else "unix")
    planned = map(command.with_flags, options["ext_modules"])
print(json.dumps({each.name.rpartition(".")[2]: each.extra_compile_args for each in planned}))
