"""The limited worker processes in which pages are read and scripts run."""
