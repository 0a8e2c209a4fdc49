"""The scheme, such as `javascript:`, that makes a URL the text of a program (VRML97 4.5.4)."""

import re

# These start the names of the languages that we run, all of which are read as ECMAScript.
LANGUAGE = "(java|vrml|ecma)script"

# This matches the scheme of a program that we run. Its group tells VRMLScript from the others.
INLINE_SCHEME = re.compile(rf"\s*{LANGUAGE}\s*:", re.IGNORECASE)

# This matches the scheme of a program in any language, such as `castlescript:`. Such a URL names no file.
ANY_SCRIPT_SCHEME = re.compile(r"\s*\w+script\s*:", re.IGNORECASE)
