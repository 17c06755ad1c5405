import { createApp } from '../src/app.js'

console.log(await createApp(() => performance.now()).listen({ port: 8080 }))
