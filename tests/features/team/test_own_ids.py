"""Sharing notes whose `id` is the person's own."""

from tests.by_hand import git, read, save
from vaultkit.features.team import Clouds
from vaultkit.store import blob_id


def note(body, more=""):
    return f"---\nid: 7\ninitiatives: [boat]\n{more}---\n{body}\n"


def test_share_keeps_the_id_and_two_notes_with_one_id_stay_two(ann, bob):
    save(ann, "Mast.md", note("Varnish it."))
    save(bob, "Keel.md", note("Scrub it."))
    assert ann.share("Mast").cloud_id != bob.share("Keel").cloud_id
    assert "\nid: 7\n" in read(ann, "Mast.md")
    assert bob.at(bob.pull("Mast").path).body == "Varnish it.\n"
    assert bob.at("Keel").body == "Scrub it.\n"
    ann.revise("Mast", rename="Spar")
    ann.share("Spar")
    assert sorted(each.name for each in ann.cloud_recall().items) == ["Keel", "Spar"]


def test_a_note_that_format_1_shared_under_its_own_id_keeps_its_copy(ann):
    text = note("Varnish it.", "visibility: shared\n")
    save(ann, "Mast.md", text)
    cloud = Clouds(ann.workspace).named("team")
    cloud.publish(cloud.fetch(), {"memory/boat/Mast.md": text.encode()}, "share: Mast", ann.caller)
    cloud.mirror.close()
    git(ann, "add", "-A")
    trailers = f"Verb: share\nRole: person\nCloud-Version: {blob_id(text.encode())} cloud:team/7"
    git(ann, "commit", "-qm", f"share: Mast\n\n{trailers}")
    ann.edit("Mast", append="Twice.")
    assert ann.pull("Mast").path == "Mast.md"
    ann.share("Mast")
    assert [each.name for each in ann.cloud_recall(query="twice").items] == ["Mast"]
    assert ann.cloud_recall().total == 1
    ann.unshare("Mast")
    assert ann.cloud_recall().total == 0
