"""Pure decisions: firing, the timetable and the policy chain."""
