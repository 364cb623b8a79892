/**
 * Parses the configuration file into immutable records, and reports each error with its line and
 * its fix. Parsing uses no port, no DNS and no other file.
 */
@NullMarked
package io.belfry.server.config;

import org.jspecify.annotations.NullMarked;
