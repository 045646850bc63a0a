"""Move a character: the request, the steps that prove the answer, and the evidence that they leave."""
