/** Small classes that several packages of the server use. */
@NullMarked
package io.belfry.server.support;

import org.jspecify.annotations.NullMarked;
