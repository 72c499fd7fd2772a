"""From a prompt to grey text: model servers, their formats, and when to ask them."""
