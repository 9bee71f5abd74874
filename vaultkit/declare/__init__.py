"""`@verb`, its arguments and schemas, and the dispatcher. It names no verb."""
