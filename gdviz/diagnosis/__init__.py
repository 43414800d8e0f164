"""What a run means: its statistics, the verdict, the cause and the cures."""
