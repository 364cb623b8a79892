/** Clients' sockets: writing, closing, counting, and the limits on their memory. */
@NullMarked
package io.belfry.push.gateway.connection;

import org.jspecify.annotations.NullMarked;
