"""What a moved character is judged by: its recording, its phases, its limits and its findings."""
