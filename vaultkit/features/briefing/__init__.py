"""What an agent reads first, and what it leaves for the next."""
