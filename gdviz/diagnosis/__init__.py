"""What a run means: stability, verdicts, cures, and how to frame the picture."""
