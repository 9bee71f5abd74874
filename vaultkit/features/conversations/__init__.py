"""Conversations as notes: read from clients' transcripts and exports, and kept with no model."""

from vaultkit.features.conversations.importing import import_conversations
from vaultkit.features.conversations.latest import last_conversation, last_exchange
from vaultkit.features.conversations.merging import merge_conversation
from vaultkit.features.conversations.note_text import speaker_of
from vaultkit.features.conversations.recorded_project import RecordedProject
from vaultkit.features.conversations.recording import record
from vaultkit.features.conversations.sources import Source, find_sources
from vaultkit.features.conversations.staging import folder_for

__all__ = [
    "RecordedProject", "Source", "find_sources", "folder_for", "import_conversations", "last_conversation",
    "last_exchange", "merge_conversation", "record", "speaker_of",
]  # fmt: skip
