/** Push in the server: starts the gateway, dispatcher and inlets, and serves their routes. */
@NullMarked
package io.belfry.server.push;

import org.jspecify.annotations.NullMarked;
