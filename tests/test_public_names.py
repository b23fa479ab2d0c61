import lifestep


def test_dir_lists_the_public_names_and_no_others():
    names = {name for name in dir(lifestep) if not name.startswith("__")}
    assert names - {"capi", "distributed", "testing"} == set(lifestep.__all__)
    assert all(hasattr(lifestep, name) for name in dir(lifestep))
