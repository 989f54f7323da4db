import pytest

from spar.files import write_atomically


def test_a_file_is_replaced_whole_or_not_at_all_and_keeps_its_mode(tmp_path):
    path = tmp_path / "state"
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
    with write_atomically(path) as file:
        file.write(b"new")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"new")
    assert path.stat().st_mode & 0o777 == 0o600
