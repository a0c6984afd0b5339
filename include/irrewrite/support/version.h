// The release's number, which the build reads from here.
#pragma once

#define IRREWRITE_VERSION "0.1.0"
