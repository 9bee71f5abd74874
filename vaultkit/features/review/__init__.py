"""What was changed, and how a person accepts it, approves it or takes it back."""
