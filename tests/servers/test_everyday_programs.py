"""Programs that are not servers behave as they do natively. test_witness.py shows Ferry in them."""

import pytest
from everyday_programs import COMMANDS, run_in_empty_folder
from served import EAGER


@pytest.mark.parametrize("name", COMMANDS)
def test_same_output_and_status(ferry, engine, name):
    native = run_in_empty_folder(COMMANDS[name])
    assert native[1].endswith("finished\n"), native
    prefix = ["env", *EAGER, *ferry.run(f"--engine={engine}")]
    assert run_in_empty_folder([*prefix, *COMMANDS[name]]) == native
