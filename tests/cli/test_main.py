from importlib import metadata

import tui_qlearn


def test_a_misspelt_command_gets_the_nearest(cli):
    assert "unknown command 'chek'. Did you mean 'check'?" in cli("chek", "cliff").err


def test_help_works_as_a_word(cli):
    assert cli("help").out == cli("--help").out
    assert "--vary" in cli("help", "sweep").out


def test_version_flag_and_attribute_match_package_metadata(cli):
    expected_version = metadata.version("tui-qlearn")
    assert cli("--version").out == f"tui-qlearn {expected_version}\n"
    assert tui_qlearn.__version__ == expected_version


def test_help_gives_no_flag_a_value(cli):
    assert all("bool" not in cli(*words, "--help").out for words in ((), ("run",), ("play",)))
