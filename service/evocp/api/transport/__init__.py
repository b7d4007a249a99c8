"""Getting a request's body in and its reply out, within the server's memory."""
