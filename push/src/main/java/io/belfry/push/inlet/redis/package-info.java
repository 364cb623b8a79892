/** The inlet from a Redis list. */
@NullMarked
package io.belfry.push.inlet.redis;

import org.jspecify.annotations.NullMarked;
