"""Rules for outside text and addresses, which every other part shares."""
