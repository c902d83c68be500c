"""What collectors report about Instagram profiles, and how it is stored."""
