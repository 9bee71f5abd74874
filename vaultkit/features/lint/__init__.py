"""What is wrong in the vault, and what is due."""
