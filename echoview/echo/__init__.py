"""Echo views: which frames are looked at, and how evidence becomes an answer."""
