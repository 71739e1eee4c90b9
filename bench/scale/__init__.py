"""Does Ferry's cost per request grow faster than native's, at ten times the usual size?"""
