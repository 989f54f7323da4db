import pytest

from tests.deploy.compose_project import need_compose


@pytest.mark.parametrize("installed", [False, True], ids=["missing", "too old"])
def test_without_a_recent_compose_the_skip_names_the_package(installed, monkeypatch, tmp_path):
    if installed:
        (tmp_path / "docker-compose").write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / "docker-compose").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pytest.skip.Exception, match=r"needs the package docker-compose, 2\.24"):
        need_compose()
