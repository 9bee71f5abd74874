import pytest

from tests.by_hand import names
from vaultkit import Vault
from vaultkit.index.read.supersession import Supersession


def test_another_process_rereads_a_changed_line_once_and_no_other(vault, monkeypatch):
    for name in ("Office", "Phone"):
        vault.cite(name, "First")
        vault.supersede(name, "Second", name=f"{name} 0")
    assert names(vault.find()) == ["Office 0", "Phone 0"]
    with Vault.open(vault.root) as other:
        for number in range(5):
            other.supersede(f"Office {number}", "Moved", name=f"Office {number + 1}")
    read, keys = Supersession._read, []
    monkeypatch.setattr(Supersession, "_read", lambda lines, key: keys.append(key) or read(lines, key))
    assert names(vault.find()) == ["Office 5", "Phone 0"]
    assert [key.split()[0] for key in keys] == ["office"]


def test_a_supersession_that_is_only_proposed_masks_nothing(vault, agent):
    vault.cite("Office", "Lisbon")
    vault.revise("Office", properties={"protected": True})
    assert names(vault.find()) == names(agent.find()) == ["Office"]
    assert agent.supersede("Office", "Porto", name="New office").proposal
    assert names(vault.find()) == names(agent.find()) == ["Office"]


def test_ctrl_c_inside_sqlite_is_not_taken_for_a_broken_index(vault, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    vault.cite("Office", "Lisbon")
    vault.supersede("Office", "Porto", name="New office")
    monkeypatch.setattr(Supersession, "is_masked", interrupted)
    with pytest.raises(KeyboardInterrupt):
        vault.find()
