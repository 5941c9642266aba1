"""What a trigger tells the agent."""
