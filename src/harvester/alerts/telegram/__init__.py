"""The Telegram bot: its API client, its chats and their queues."""
