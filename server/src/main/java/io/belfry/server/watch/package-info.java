/** Watch in the server: its configuration, the start of the monitor, and its routes. */
@NullMarked
package io.belfry.server.watch;

import org.jspecify.annotations.NullMarked;
