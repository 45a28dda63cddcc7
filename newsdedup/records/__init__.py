"""Articles and verdicts, and how crawlers spell them."""
