"""Build only ./setup.py's avx512 modules, into the directory given, and without their flags."""

import runpy
import sys
from unittest import mock

import setuptools

with (
    mock.patch("sysconfig.get_platform", return_value="linux-x86_64"),
    mock.patch.object(setuptools, "setup") as setup,
):
    script = runpy.run_path("setup.py")
script["VECTOR_ENGINES"]["avx512"] = ("x86_64", [], [])
options = dict(setup.call_args.kwargs)
options["ext_modules"] = [each for each in options["ext_modules"] if each.name.endswith("avx512")]
setuptools.setup(**options, script_args=["build_ext", "--build-lib", sys.argv[1]])
