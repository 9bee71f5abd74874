"""Changes that several verbs stage in a Transaction: new notes, links, renames, successors."""
