#pragma once

#define IRREWRITE_VERSION "0.1.0"
