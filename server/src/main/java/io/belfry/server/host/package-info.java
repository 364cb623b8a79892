/** What a process uses on its own machine: addresses, ports and the data directory. */
@NullMarked
package io.belfry.server.host;

import org.jspecify.annotations.NullMarked;
