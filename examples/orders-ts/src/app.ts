import Fastify, { type FastifyInstance } from 'fastify'
import { type Clock, Limiter } from './limit.js'

interface Order {
  item: string
  quantity: number
}

const order = {
  type: 'object',
  required: ['item', 'quantity'],
  properties: { item: { type: 'string', minLength: 1 }, quantity: { type: 'integer', minimum: 1 } },
}

/** Returns the service. It reads the time, in milliseconds, from a clock that never goes back. */
export function createApp(now: Clock): FastifyInstance {
  const app = Fastify()
  const limiter = new Limiter(100, 60_000, now)
  const orders = new Map<unknown, Order[]>()

  app.addHook('onRequest', async (request, reply) => {
    const key = request.headers['x-api-key']
    if (!key) {
      return reply.code(401).send('send an API key in X-API-Key')
    }
    const decision = limiter.allow(String(key))
    if (!decision.allowed) {
      // Rounded up, so that a caller who waits this long is let in.
      return reply.code(429).header('Retry-After', Math.ceil(decision.waitMs / 1000)).send('too many requests')
    }
  })

  app.get('/orders', async (request) => orders.get(request.headers['x-api-key']) ?? [])

  app.post<{ Body: Order }>('/orders', { schema: { body: order } }, async (request, reply) => {
    const key = request.headers['x-api-key']
    const { item, quantity } = request.body
    orders.set(key, [...(orders.get(key) ?? []), { item, quantity }])
    return reply.code(201).send()
  })

  return app
}
