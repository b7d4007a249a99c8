"""From a name, in any language and however it was typed, to the form that it means."""
