from sandbox.common.copy_cache import MAX_IDLE_COPIES, CopyCache


def test_copies_are_reused_and_the_idle_ones_are_bounded(tmp_path):
    created, kept = [], set()

    def create(directory):
        created.append(directory.name)
        kept.add(directory.name)
        return directory.name

    copies = CopyCache(create, kept.__contains__, kept.remove)
    directories = [tmp_path / str(number) for number in range(MAX_IDLE_COPIES + 5)]
    for directory in directories:
        directory.mkdir()
    with copies.borrow(directories[0]):
        for directory in [*directories, directories[-1]]:
            with copies.borrow(directory):
                pass
        assert kept == {
            directory.name for directory in [directories[0], *directories[-MAX_IDLE_COPIES:]]
        }
    assert len(created) == len(directories)
