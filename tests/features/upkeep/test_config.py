from tests.by_hand import save


def test_it_shows_defaults_and_keeps_hidden_patterns_from_agents(vault, agent):
    save(
        vault,
        "vaultkit.toml",
        'timezone = "Asia/Tokyo"\n[access]\n"Diary/**" = "hidden"\n"Law/**" = "read"\n',
    )
    settings = vault.config()
    assert (settings.timezone, settings.folders["memory"], settings.role) == (
        "Asia/Tokyo",
        "memory",
        "person",
    )
    assert list(settings.access) == ["Diary/**", "Law/**"]
    assert agent.config().access == {"Law/**": "read"}
