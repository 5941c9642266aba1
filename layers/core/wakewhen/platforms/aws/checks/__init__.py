"""How checks are scheduled, asked for and run on AWS."""
