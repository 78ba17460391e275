"""GIFT, the text format of Moodle. Where readers of it differ, this follows Moodle."""
