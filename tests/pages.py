"""Running the Python blocks of a Markdown page, in order, as one program."""

import ast
import inspect
import re
import sys
from contextlib import chdir
from types import ModuleType

CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


async def run_page(page, folder):
    """Run the page with `folder` as its working directory, and return it as a module."""
    sys.modules["page"] = module = ModuleType("page")
    with chdir(folder):
        for block in CODE.findall(page.read_text("utf-8")):
            code = compile(block, str(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if inspect.iscoroutine(running := eval(code, vars(module))):
                await running
    return module
