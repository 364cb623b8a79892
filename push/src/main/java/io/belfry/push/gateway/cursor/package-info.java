/** The text formats of a client's position in the log. */
@NullMarked
package io.belfry.push.gateway.cursor;

import org.jspecify.annotations.NullMarked;
