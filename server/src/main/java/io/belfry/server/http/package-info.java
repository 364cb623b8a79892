/** The HTTP port, on Netty: connections, limits, credentials, and the table of routes. */
@NullMarked
package io.belfry.server.http;

import org.jspecify.annotations.NullMarked;
