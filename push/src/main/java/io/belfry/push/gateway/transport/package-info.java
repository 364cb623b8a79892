/** Listens on ports, and reads and writes WebSocket, server-sent events and TCP lines. */
@NullMarked
package io.belfry.push.gateway.transport;

import org.jspecify.annotations.NullMarked;
