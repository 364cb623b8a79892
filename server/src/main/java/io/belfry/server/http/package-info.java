/**
 * The HTTP port, on Netty. A request passes {@code RequestQueue}, then {@code RequestHandler}, and
 * reaches the endpoint that {@code Api} has for it as a {@code Call}.
 */
@NullMarked
package io.belfry.server.http;

import org.jspecify.annotations.NullMarked;
