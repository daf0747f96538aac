"""The Commander that knows only the goal: text → query → reply → text. See docs/asking.md."""
